"""Keeping pages from steering the crawler to private addresses, and choosing a proxy."""

import asyncio
import socket
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, lru_cache
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from w3lib.url import safe_url_string

from feedspiders.errors import CrawlError
from feedspiders.site import Site

_NAT64 = ip_network("64:ff9b::/96")
_DEFAULT_PORTS = {"http": 80, "https": 443}

Origin = tuple[str, str, int]


class PrivateAddress(CrawlError):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"the page leads to {host}, a private address that is not the site's own;"
            " add it to allow_private_hosts if that is intended"
        )


def is_private(address: str) -> bool:
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        # These carry an IPv4 address inside.
        inner = ip_address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        ip = inner or ip
    return not ip.is_global or ip.is_multicast


@lru_cache(maxsize=512)
def origin_of(url: str) -> Origin:
    parts = urlsplit(url if url.isascii() else safe_url_string(url))
    return parts.scheme, (parts.hostname or "").rstrip("."), parts.port or _DEFAULT_PORTS.get(parts.scheme, 0)


@cache
def _system_proxies() -> dict[str, str]:
    return dict(getproxies_environment())


@dataclass(frozen=True, slots=True)
class Reach:
    """Where one site's requests may go, and by which way."""

    origins: Collection[Origin]
    private_hosts: Collection[str]
    proxy: str | None

    @classmethod
    def of(cls, site: Site, proxy: str | None) -> "Reach":
        origins = [origin_of(url) for url in site.url]
        return cls(origins, {origin[1] for origin in origins} | set(site.allow_private_hosts), proxy)

    def is_own(self, origin: Origin) -> bool:
        """Whether the site's headers and cookies may go there: its own server, also after a move up to HTTPS."""
        return origin in self.origins or (origin[::2] == ("https", 443) and ("http", origin[1], 80) in self.origins)

    def may_be_private(self, host: str) -> bool:
        return host in self.private_hosts

    def proxy_for(self, scheme: str, host: str) -> str | None:
        proxies = _system_proxies()
        if self.proxy or scheme not in proxies or proxy_bypass_environment(host, proxies):
            return self.proxy
        return proxies[scheme] if "://" in proxies[scheme] else f"http://{proxies[scheme]}"

    async def resolve(self, host: str) -> list[str]:
        """The host's addresses. Raises PrivateAddress if one of them is out of reach, and OSError if it has none."""
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
        addresses = [str(info[4][0]) for info in found]
        if not self.may_be_private(host) and any(map(is_private, addresses)):
            raise PrivateAddress(host)
        return addresses

    async def check_for_proxy(self, host: str) -> None:
        """A proxy connects by itself, so the best that can be done is to look the name up here first."""
        if not self.may_be_private(host):
            try:
                await self.resolve(host)
            except (OSError, UnicodeError):
                return  # Behind a proxy, outside names often have no local answer.
