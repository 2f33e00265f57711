"""Words that say a value is not known, or a thing was not done."""

import re

UNKNOWN = (
    r"unk(nown|n|\.)?|(do ?n[o'’]?t|did ?n[o'’]?t|does ?n[o'’]?t) know|dk|refus(ed|al)( to answer)?|declined( to \w+)?"
    r"|prefers? not to \w+|no (answer|response|data|information)|missing( \w+)?|unspecified|undetermined"
    r"|not (known|stated|answered|asked|ascertained|recorded|reported|specified|documented|collected)"
    r"|unbekannt|k\. ?a\.|keine angabe|wei(ß|ss) nicht|verweigert|fehlend|inconnue?|ne sait pas|nsp|refus"
    r"|non renseignée?"
    r"|desconocid[oa]|no sabe|no contesta|ns/nc|desconhecid[oa]|ignorado|sconosciut[oa]|non not[oa]|onbekend|okänd"
    r"|uk(j)?en[dt]t?|nieznan[yae]|bilinmiyor|неизвестно|нет данных|不详|未知|不明|不知道|拒绝(回答)?|모름"
    r"|(results? )?(pending|awaited)|awaiting \w+|tbd|lost( to)?[ _-]follow[ _-]?up|ltfu"
    r"|not (yet )?(available|assessed)"
    r"|ausstehend|en attente|perdue? de vue|pendiente|pendente|in attesa|p[eé]rdid[oa] (de|en el) seguimiento|失访|待定"
)
_UNKNOWN = re.compile(rf"\W*(?:{UNKNOWN})(?: ?(?:[/,;]| or ) ?(?:{UNKNOWN}))*\W*", re.IGNORECASE)
_NOT_DONE = re.compile(
    r"\W*(not[ _-](done|performed|measured|tested|ordered|taken|given|administered)|cancell?ed"
    r"|nicht (durchgeführt|gemessen)|non (faite?|réalisée?|eseguit[oa])|(no|não) realizad[oa]|未查|未测|未做)\W*",
    re.IGNORECASE,
)


def says_unknown(label: str) -> bool:
    """Whether the label is "unknown", "refused" or the like, or several of those."""
    return _UNKNOWN.fullmatch(label) is not None


def says_not_done(label: str) -> bool:
    """Narrower than unknown: a drug of unknown dose was still given."""
    return _NOT_DONE.fullmatch(label) is not None
