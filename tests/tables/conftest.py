import io

import openpyxl
import pytest

from mcf.tables import ReadOptions, read_bytes


@pytest.fixture
def read():
    """Read text (or bytes) as a file, with options."""

    def read_content(content, **options):
        return read_bytes(content.encode() if isinstance(content, str) else content, "file", ReadOptions(**options))

    return read_content


@pytest.fixture
def xlsx():
    """The bytes of a workbook, from the rows of each sheet."""

    def write(**sheets):
        book, file = openpyxl.Workbook(), io.BytesIO()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(file)
        return file.getvalue()

    return write
