"""Where a request comes from: its address, and whether a web page of another site sent it."""

import ipaddress
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.datastructures import Headers

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def is_cross_site(headers: Headers) -> bool:
    """A browser says so. An older one, or one on plain HTTP, says only where the page is from."""
    if (site := headers.get("sec-fetch-site")) is not None:
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


def is_foreign_to_mcp(headers: Headers) -> bool:
    """MCP's rule differs from `is_cross_site`: tools on this machine may call from any port.

    Agreeing with `Host` is not enough: a page can point its own plain-HTTP name at this machine.
    """
    if "origin" not in headers:
        return False
    try:
        origin = urlsplit(headers["origin"])
        if origin.hostname in _THIS_MACHINE:
            return False
        if origin.scheme != "https":
            ipaddress.ip_address(origin.hostname or "")
    except ValueError:
        return True
    return origin.netloc != headers.get("host")


@lru_cache(maxsize=256)
def is_rebound(listening: str, host: str) -> bool:
    """Whether loopback was reached under a name that anyone could have pointed at it."""
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0].lower()
    own = _address(listening)
    is_local = name in ("", "localhost") or name.endswith(".localhost") or _address(name) is not None
    return own is not None and own.is_loopback and not is_local


@lru_cache(maxsize=4096)
def caller_address(host: str) -> str:
    """The address that limits are counted by. One subscriber has a whole /64 of IPv6."""
    address = _address(host)
    if not isinstance(address, ipaddress.IPv6Address):
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Address(int(address) >> 64 << 64))


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
