"""Routes and sockets. They read a request, call a service, and write its answer."""
