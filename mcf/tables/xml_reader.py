"""XML read as a stream of elements, which the OpenDocument and Excel 2003 readers share."""

from collections.abc import Mapping

from lxml import etree

from mcf.errors import InputError


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def attribute_number(written: str | None, otherwise: int = 1) -> int:
    """A position or a span, as an attribute gives it."""
    digits = (written or "").strip().lstrip("+0")
    return int(digits[:18]) if digits.isdecimal() else otherwise


class XmlReader:
    """A target for lxml's parser that builds no tree, and takes no document type, so no entity either."""

    def parse(self, xml: bytes) -> None:
        etree.fromstring(xml, etree.XMLParser(target=self, encoding="utf-8", resolve_entities=False, no_network=True))

    def doctype(self, *_: str) -> None:
        raise InputError("The workbook declares a document type, which is not read. Save it again as .xlsx.")

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.element(
            local_name(tag), {local_name(name): value.replace("&#38;", "&") for name, value in attributes.items()}
        )

    def element(self, tag: str, attributes: Mapping[str, str]) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """lxml asks for this."""
