"""What an administrator sets. It travels from the command to the server in one environment variable."""

import json
import os
from dataclasses import asdict, dataclass

from mcf.errors import InputError

VARIABLE = "MCF_SERVER"


@dataclass(frozen=True)
class ServerSettings:
    """No `jobs` means every core, and no `server_mb` half of the machine's memory."""

    jobs: int | None = None
    scheduler: str | None = None
    examples_only: bool = False
    idle_minutes: float = 120
    workspace_mb: int = 4000
    server_mb: int | None = None
    no_browser: bool = False

    def __post_init__(self) -> None:
        for name in ("jobs", "idle_minutes", "workspace_mb", "server_mb"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise InputError(f"--{name.replace('_', '-')} must be above 0, not {value}.")

    def export(self) -> None:
        os.environ[VARIABLE] = json.dumps(asdict(self))

    @classmethod
    def from_environment(cls) -> "ServerSettings":
        return cls(**json.loads(os.environ[VARIABLE])) if VARIABLE in os.environ else cls(no_browser=True)
