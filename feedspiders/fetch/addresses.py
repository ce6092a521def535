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
from feedspiders.problems import problem
from feedspiders.site import Site
from feedspiders.site.values import proxy_problem

_NAT64 = ip_network("64:ff9b::/96")
_DEFAULT_PORTS = {"http": 80, "https": 443}

Origin = tuple[str, str, int]


class PrivateAddress(CrawlError):
    def __init__(self, host: str) -> None:
        cause = "the page leads to {host}, a private address that is not the site's own"
        advice = "add it to {key.allow_private_hosts} if that is intended"
        super().__init__(problem("private-address", cause, advice, host=host))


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


def is_same_server(origin: Origin, known: Collection[Origin]) -> bool:
    """Whether the origin is one of the known ones, or the HTTPS version of a known HTTP one."""
    return origin in known or (origin[::2] == ("https", 443) and ("http", origin[1], 80) in known)


@cache
def _system_proxies() -> dict[str, str]:
    return dict(getproxies_environment())


def _system_proxy_for(origin: Origin) -> str | None:
    scheme, host, port = origin
    proxies = _system_proxies()
    variable = scheme if scheme in proxies else "all"
    if variable not in proxies:
        return None
    # NO_PROXY may name the host alone or with its port.
    spellings = (host, f"[{host}]:{port}") if ":" in host else (f"{host}:{port}",)
    if any(proxy_bypass_environment(spelling, proxies) for spelling in spellings):
        return None
    proxy = proxies[variable] if "://" in proxies[variable] else f"http://{proxies[variable]}"
    if fault := proxy_problem(proxy):
        cause = "the environment variable {name}_PROXY {fault}"
        raise CrawlError(problem("wrong-proxy", cause, name=variable.upper(), fault=fault))
    return proxy


@dataclass(frozen=True, slots=True)
class Reach:
    """Where one site's requests may go, and through which proxy."""

    # The site's URLs as they are fetched now, with any date filled in.
    urls: Collection[str]
    origins: Collection[Origin]
    private_hosts: Collection[str]
    proxy: str | None

    @classmethod
    def of(cls, site: Site, proxy: str | None, now: float) -> "Reach":
        urls = [site.address(url, now) for url in site.url]
        origins = [origin_of(url) for url in urls]
        hosts = {host for _, host, _ in origins}.union(site.allow_private_hosts)
        return cls(urls, origins, hosts | {origin_of(site.login.url)[1]} if site.login else hosts, proxy)

    def is_own(self, origin: Origin) -> bool:
        """Whether the site's headers and cookies may go there."""
        return is_same_server(origin, self.origins)

    def is_own_host(self, host: str) -> bool:
        """Looser than `is_own`: any port and scheme, with or without "www."."""
        return any(host.removeprefix("www.") == own.removeprefix("www.") for _, own, _ in self.origins)

    def may_be_private(self, host: str) -> bool:
        return host in self.private_hosts

    def proxy_for(self, origin: Origin) -> str | None:
        return self.proxy or _system_proxy_for(origin)

    async def resolve(self, host: str) -> list[str]:
        """The host's addresses. Raises PrivateAddress for a forbidden one, and OSError if it has none."""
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
