"""Starting the dashboard from the command."""

import socket
from pathlib import Path

from mcf.errors import InputError
from mcf.settings.server import Address, ServerSettings

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def launch(address: Address, settings: ServerSettings) -> None:
    from streamlit.web.cli import main as streamlit

    _require_free(address)
    if settings.scheduler:
        from mcf.execution.cluster import Cluster

        Cluster(settings.scheduler).connect().close()
    if address.host not in LOOPBACK:
        print(f"Listening on {address.host}, with no login and no encryption. See docs/server.md before you upload.")
    settings.export()
    streamlit(["run", str(_app_script()), *_flags(address)])


def _app_script() -> Path:
    """A checkout's own app.py comes first, since an editable install holds a stale copy."""
    package = Path(__file__).parents[1]
    in_checkout = (package.parent / "pyproject.toml").exists() and (package.parent / "app.py").exists()
    return (package.parent if in_checkout else package / "dashboard") / "app.py"


def _require_free(address: Address) -> None:
    try:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        socket.create_server((address.host, address.port or 0), family=family).close()
    except (OSError, OverflowError):
        where = f"{address.host}:{address.port}" if address.port else address.host
        raise InputError(f"Cannot listen on {where}: it is in use, or not this machine's. Try another.") from None


def _flags(address: Address) -> list[str]:
    flags = [f"--server.address={address.host}", f"--server.baseUrlPath={address.base_path.strip('/')}"]
    # mcf has no secrets, and Streamlit fails on every request if it looks for them in a home that cannot be read.
    flags.append(f"--secrets.files={Path(__file__).with_name('secrets.toml')}")
    if address.port is not None:
        flags.append(f"--server.port={address.port}")
    if address.host not in (*LOOPBACK, "0.0.0.0", "::"):
        flags.append(f"--browser.serverAddress={address.host}")
    if address.public_name or address.host not in LOOPBACK:
        flags += [f"--server.allowedHosts={name}" for name in (*(address.public_name or ["*"]), *LOOPBACK[:2])]
    return flags
