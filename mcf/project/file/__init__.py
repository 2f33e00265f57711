"""The project file: saving a project, and opening one."""

from mcf.project.dataset import Dataset
from mcf.project.file.container import Reserve, is_project, pack, refusing_damage, unpack
from mcf.project.file.contents import SavedProject, contents
from mcf.project.file.restoring import restore
from mcf.project.file.types import TYPES
from mcf.project.project import Project

__all__ = ["SavedProject", "is_project", "open_project", "read_project", "save_project"]

# A file without the data cannot hold these even by mistake.
_WITH_CELLS = ("Cohort", "Dataset")


def save_project(project: Project, with_data: bool = True) -> bytes:
    types = {name: kind for name, kind in TYPES.items() if with_data or name not in _WITH_CELLS}
    return pack(contents(project, with_data), types)


def read_project(content: bytes, reserve: Reserve = lambda size: None) -> SavedProject:
    """`reserve` is given the bytes that are needed, and raises InputError if they are too many."""
    saved = unpack(content, TYPES, reserve)
    with refusing_damage():
        if not isinstance(saved, SavedProject) or set(saved.source.files) != set(saved.sha256):
            raise ValueError("it does not describe a project")
    return saved


def open_project(saved: SavedProject, dataset: Dataset, reserve: Reserve = lambda size: None) -> tuple[Project, str]:
    """`dataset` is read from the saved source. The text says what differs from the project as it was left, if any."""
    with refusing_damage():
        return restore(saved, dataset, reserve)
