"""What an administrator sets. It travels from the command to the server in one environment variable."""

import json
import os
from dataclasses import asdict, dataclass

from mcf.fields import Settings, setting

VARIABLE = "MCF_SERVER"


@dataclass(frozen=True)
class Address(Settings):
    title = "the address"

    host: str = setting("127.0.0.1", "where to listen; the default is this computer only", "HOST")
    port: int | None = setting(None, "the port", unset="8501, or the next free one")
    public_name: tuple[str, ...] = setting((), "a host name that visitors type", "NAME")
    base_path: str = setting("", "serve under this sub-path, behind a reverse proxy", "PATH")


@dataclass(frozen=True)
class Computing(Settings):
    title = "computing"

    jobs: int | None = setting(None, "cores to use", unset="all", above=0)
    scheduler: str | None = setting(None, "send the work, and so the data, to this Dask scheduler", "ADDRESS")


@dataclass(frozen=True)
class ServerSettings(Computing):
    title = "the server"

    examples_only: bool = setting(False, "turn uploads off")
    idle_minutes: float = setting(120, "erase a workspace after this long unused", above=0)
    workspace_mb: int = setting(4000, "memory for one visitor", above=0)
    server_mb: int | None = setting(None, "memory for all visitors", unset="half the machine's", above=0)
    no_browser: bool = setting(False, "do not open a browser")

    def export(self) -> None:
        os.environ[VARIABLE] = json.dumps(asdict(self))

    @classmethod
    def from_environment(cls) -> "ServerSettings":
        return cls(**json.loads(os.environ[VARIABLE])) if VARIABLE in os.environ else cls(no_browser=True)
