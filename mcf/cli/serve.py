"""`mcf serve`."""

from collections.abc import Mapping
from typing import Any

from mcf.project.options import from_options
from mcf.settings.server import Address, ServerSettings
from mcf.ui.launch import launch


def serve(options: Mapping[str, Any]) -> None:
    launch(from_options(Address, options), from_options(ServerSettings, options))
