"""Network addresses that users give."""

import ipaddress
import urllib.request
from urllib.parse import SplitResult, urlsplit


def is_loopback(host: str | None) -> bool:
    """Whether a host's name or address is this machine, reachable from nowhere else."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def opener_for(host: str | None) -> urllib.request.OpenerDirector:
    """What makes requests to a host: through the user's proxy, unless the host is this machine."""
    return urllib.request.build_opener(*([urllib.request.ProxyHandler({})] if is_loopback(host) else []))


def split_http(text: str) -> SplitResult | None:
    """The parts of a web address, whose `http://` may be left out. `None` for a bad one or a password."""
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        sound = (
            parts.hostname and parts.port != 0 and parts.scheme in ("http", "https") and text.isprintable()
        )
    except ValueError:
        return None
    return parts if sound and "@" not in parts.netloc and " " not in text else None
