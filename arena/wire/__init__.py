"""The types that cross a socket or go into storage. The schemas in protocol/ are made from them."""
