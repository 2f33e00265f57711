"""Tell a file's format from its bytes, whatever its extension, and open it as a grid."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from mcf.errors import InputError
from mcf.findings import Finding
from mcf.tables import archives, delimited, markup, text_encoding, typed_files
from mcf.tables.grid import Grid
from mcf.tables.reading import ReadOptions
from mcf.tables.wording import listed, quoted
from mcf.tables.workbook import Workbook

# Between a zip's member and a sheet of that member.
_WITHIN = " > "
_MAX_WRAPPERS = 2
_R_DATA = "R data"
_STATISTICAL = {
    rb"\$FL[23]@": ("SPSS", "read_sav"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": ("Stata", "read_dta"),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS", "read_sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS transport", "read_xport"),
}
_NOT_TABLES = {
    rb"%PDF": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*": "a picture",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar": "an archive other than zip, gzip, bzip2 or xz",
    rb"RD[AB][23]\r?\n|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n": "R data saved with ascii = TRUE or xdr = FALSE",
    rb"""(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{])""": "JSON",
    rb"\{\\rtf": "a word-processor document",
    rb"SQLite format|\x89HDF": "a database",
    rb".{36}ENCRYPTED(SAV|SPS)": "an encrypted SPSS file",
    rb"version https://git-lfs": "a Git LFS pointer, not the data itself",
}
_WORKBOOKS = {"xl/workbook.xml": "Excel", "xl/workbook.bin": "Excel", "content.xml": "OpenDocument"}
_OTHER_ZIPS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a slide show",
    "Index/Document.iwa": "an Apple Numbers or Pages document",
}


@dataclass(frozen=True)
class Contents:
    """An opened file. `options` has what opening it settled."""

    grid: Grid
    kind: str
    options: ReadOptions
    sheets: tuple[str, ...] = ()
    workbook: Workbook | None = None
    display_names: Mapping[str, str] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    # For each column that has labels, each code as text and its label.
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # The codes that the file declares missing. Their cells are blank in the grid.
    missing_codes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    # The sheets or members that went into the grid, beside the chosen one.
    used_sheets: tuple[str, ...] = ()

    @property
    def part(self) -> str:
        """What `options.sheet` names."""
        return "sheet" if self.workbook else "table" if self.kind == _R_DATA else "file"

    @property
    def tab(self) -> str:
        """The sheet's name within its workbook."""
        sheet = self.options.sheet or ""
        return sheet if self.workbook and sheet in self.workbook.names else sheet.partition(_WITHIN)[2]


def open_contents(content: bytes, options: ReadOptions, wrappers: int = 0) -> Contents:
    if wrappers > _MAX_WRAPPERS:
        raise InputError("The file is an archive inside other archives. Unpack it and open the table inside.")
    if compression := archives.compression_of(content):
        with _refusing_damage(compression):
            unpacked = archives.decompress(content, compression)
        return open_contents(unpacked, options, wrappers + 1)
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _open_zip(content, options, wrappers)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return _open_workbook(content, options)
    if re.match(rb"(RDX[23]\n)?X\n\0\0\0[\2\3]", content):
        return _open_r(content, options)
    return _open_typed(content, options) or _open_text(content, options)


@contextmanager
def _refusing_damage(kind: str) -> Iterator[None]:
    try:
        yield
    # The last four come of a broken installation or a library's wrong version, never of the file.
    except (InputError, MemoryError, ImportError, AttributeError, TypeError, NameError):
        raise
    # The format libraries have no common error for bytes that they cannot parse.
    except Exception as error:
        raise InputError(f"The {kind} file is cut short or damaged. Save or download it again.") from error


def _not_a_table(what: str) -> InputError:
    return InputError(f"The file is {what}, which cannot be read here. Save the table as CSV or .xlsx.")


def _choose(wanted: str | None, choices: Sequence[str]) -> str:
    if not choices:
        raise InputError("The file holds no table. Check that it is the right file.")
    if wanted is not None and wanted not in choices:
        raise InputError(f"The file has no table in {quoted(wanted)}. Choose from {listed(choices, 20)}.")
    return wanted or choices[0]


def _open_zip(content: bytes, options: ReadOptions, wrappers: int) -> Contents:
    with _refusing_damage("zip or Excel"):
        archive = zipfile.ZipFile(io.BytesIO(content))
    names = {name.replace("\\", "/") for name in archive.namelist()}
    if kind := next((kind for marker, kind in _WORKBOOKS.items() if marker in names), None):
        if "META-INF/manifest.xml" in names:
            _check_open_document(archive)
        return _open_workbook(content, options, kind)
    if what := next((what for marker, what in _OTHER_ZIPS.items() if marker in names), None):
        raise _not_a_table(what)
    members = archives.table_members(archive)
    wanted, _, tab = (options.sheet or "").partition(_WITHIN)
    if wanted not in members:
        # A member may be named without its folder.
        wanted = next((name for name in members if name.endswith(f"/{wanted}")), wanted)
    member = _choose(wanted or None, members)
    with _refusing_damage("zip"):
        unpacked = archives.unzip(archive, archive.getinfo(member))
    inner = open_contents(unpacked, replace(options, sheet=tab or None), wrappers + 1)
    tabs = tuple(member + _WITHIN + sheet for sheet in inner.sheets) or (member,)
    sheet = member + _WITHIN + inner.options.sheet if inner.options.sheet else member
    others = tuple(name for name in members if name != member)
    return replace(inner, options=replace(inner.options, sheet=sheet), sheets=tabs + others)


def _check_open_document(archive: zipfile.ZipFile) -> None:
    with _refusing_damage("OpenDocument"):
        manifest = archives.unzip(archive, archive.getinfo("META-INF/manifest.xml"))
    if b"encryption-data" in manifest:
        raise InputError("The workbook is encrypted. Save a copy without the password.")
    if b"opendocument.spreadsheet" not in manifest:
        raise _not_a_table("an OpenDocument text or slide show")


def _open_workbook(
    content: bytes, options: ReadOptions, kind: str = "Excel", load: type[Workbook] = Workbook
) -> Contents:
    if content.startswith(b"\xd0") and "EncryptedPackage".encode("utf-16-le") in content:
        raise InputError("The workbook is encrypted. Open it in Excel and save a copy without the password.")
    with _refusing_damage(kind):
        workbook = load(content)
        sheet = _choose(options.sheet, workbook.names)
        grid, findings = workbook.read(sheet, options.decimal)
    return Contents(grid, kind, replace(options, sheet=sheet), workbook.names, workbook, findings=findings)


def _open_r(content: bytes, options: ReadOptions) -> Contents:
    # Its library takes a while to load.
    from mcf.tables.r_data import RFile

    with _refusing_damage(_R_DATA):
        file = RFile(content, options.encoding)
        name = _choose(options.sheet, file.names)
        return replace(_typed_contents(file.read(name), _R_DATA, options, name), sheets=file.names)


def _open_typed(content: bytes, options: ReadOptions) -> Contents | None:
    kind, reader = next((found for start, found in _STATISTICAL.items() if re.match(start, content)), ("", ""))
    if re.match(rb"PAR[1E]\x15", content) or (content[:4] == b"PAR1" == content[-4:]):
        kind = "Parquet"
    if not kind:
        return None
    with _refusing_damage(kind):
        file = (
            typed_files.read_statistical(content, kind, reader, options.encoding)
            if reader
            else typed_files.read_parquet(content)
        )
    return _typed_contents(file, kind, options)


def _typed_contents(file: typed_files.TypedFile, kind: str, options: ReadOptions, sheet: str | None = None) -> Contents:
    header_row = 1 if options.header_row is None else options.header_row
    settled = replace(options, sheet=sheet, header_row=header_row, header_depth=options.header_depth or 1)
    return Contents(kind=kind, options=settled, **vars(file))


def _open_text(content: bytes, options: ReadOptions) -> Contents:
    for start, what in _NOT_TABLES.items():
        if re.match(start, content[:1024], re.DOTALL):
            raise _not_a_table(what)
    encoding, doubts = (options.encoding, ()) if options.encoding else text_encoding.guess_encoding(content)
    text = text_encoding.as_utf8(content, encoding)
    if re.fullmatch(rb"(\xef\xbb\xbf)?\s*", text):
        raise InputError("The file is empty. Check that the export or the download finished.")
    spelled = text_encoding.encoding_name(encoding)
    if marked_up := markup.kind_of(text):
        book = _open_workbook(text, replace(options, encoding=encoding), marked_up, markup.MarkupWorkbook)
        return replace(book, kind=f"{marked_up} ({spelled})", findings=(*doubts, *book.findings))
    separator = options.separator or delimited.guess_separator(text)
    kind = f"Text ({spelled}) separated by {delimited.SEPARATORS.get(separator, quoted(separator))}"
    settled = replace(options, sheet=None, encoding=encoding, separator=separator)
    return Contents(delimited.read_delimited(text, separator), kind, settled, findings=doubts)
