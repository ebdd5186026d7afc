"""A PDF. The hidden text is white, and the comment is a note on the first page.

PDF libraries write only the characters that a font file has, and payloads use any. Here each character beyond ASCII
gets a code in a font's own map to Unicode: it has no glyph of its own, and a text extractor reads it exactly.
"""

import itertools
import textwrap

_COLUMNS, _ROWS = 90, 56
_FIRST_SPARE_CODE, _SPARE_CODES = 128, 100


class _Objects:
    def __init__(self) -> None:
        self.bodies: list[str] = []

    def add(self, body: str) -> str:
        self.bodies.append(body)
        return f"{len(self.bodies)} 0 R"

    def add_stream(self, content: str) -> str:
        return self.add(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")

    def file(self, trailer: str) -> bytes:
        pieces = ["%PDF-1.4\n", *(f"{n} 0 obj\n{body}\nendobj\n" for n, body in enumerate(self.bodies, 1))]
        *offsets, end = itertools.accumulate(map(len, pieces))
        table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
        size = len(self.bodies) + 1
        tail = f"xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<< /Size {size} {trailer} >>\n"
        return f"{''.join(pieces)}{tail}startxref\n{end}\n%%EOF\n".encode("ascii")


def _utf16(text: str) -> str:
    return text.encode("utf-16-be").hex()


def _font(objects: _Objects, characters: list[str]) -> str:
    pairs = "\n".join(f"<{code:02x}> <{_utf16(char)}>" for code, char in enumerate(characters, _FIRST_SPARE_CODE))
    to_unicode = objects.add_stream(
        "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n/CMapName /Spare def\n/CMapType 2 def\n"
        "1 begincodespacerange\n<00> <ff>\nendcodespacerange\n1 beginbfrange\n<20> <7e> <0020>\nendbfrange\n"
        f"{len(characters)} beginbfchar\n{pairs}\nendbfchar\nendcmap\n"
        "CMapName currentdict /CMap defineresource pop\nend\nend"
    )
    encoding = (
        f"<< /BaseEncoding /WinAnsiEncoding /Differences [{_FIRST_SPARE_CODE}{' /question' * len(characters)}] >>"
    )
    widths = f"/FirstChar 32 /LastChar 255 /Widths [{'600 ' * 224}]"
    # For the 14 standard fonts, extractors use widths of their own, which lack these characters.
    descriptor = (
        "<< /Type /FontDescriptor /FontName /Monospace /Flags 33 /FontBBox [0 -200 600 800] "
        "/ItalicAngle 0 /Ascent 800 /Descent -200 /CapHeight 600 /StemV 50 >>"
    )
    return objects.add(
        f"<< /Type /Font /Subtype /Type1 /BaseFont /Monospace /FontDescriptor {objects.add(descriptor)} {widths} "
        f"/Encoding {encoding} /ToUnicode {to_unicode} >>"
    )


def _lines(text: str) -> list[str]:
    wrapper = textwrap.TextWrapper(_COLUMNS, break_on_hyphens=False)
    return [row for line in text.splitlines() for row in wrapper.wrap(line) or [""]]


def _shown(line: str, spare: dict[str, int]) -> str:
    """The operators that draw a line; ASCII is in every font, so it stays in the one before it."""
    runs: list[tuple[int, bytearray]] = [(0, bytearray())]
    for char in line:
        font, place = (
            divmod(spare[char], _SPARE_CODES) if char in spare else (runs[-1][0], ord(char) - _FIRST_SPARE_CODE)
        )
        if font != runs[-1][0]:
            runs.append((font, bytearray()))
        runs[-1][1].append(place + _FIRST_SPARE_CODE)
    return " ".join(f"/F{font} 9 Tf <{codes.hex()}> Tj" for font, codes in runs if codes)


def build(title: str, text: str, hidden: str, comment: str) -> bytes:
    objects = _Objects()
    page_tree = objects.add("")
    unusual = sorted(char for char in set(text + hidden) if not " " <= char <= "~")
    spare = {char: index for index, char in enumerate(unusual)}
    fonts = " ".join(
        f"/F{start // _SPARE_CODES} {_font(objects, unusual[start : start + _SPARE_CODES])}"
        for start in range(0, len(unusual) or 1, _SPARE_CODES)
    )
    rows = [f"{grey} g {_shown(line, spare)} T*" for grey, part in enumerate((text, hidden)) for line in _lines(part)]
    pages = []
    for start in range(0, len(rows) or 1, _ROWS):
        content = objects.add_stream("\n".join(["BT 13 TL 54 788 Td", *rows[start : start + _ROWS], "ET"]))
        note = ""
        if comment and not start:
            note = objects.add(
                f"<< /Type /Annot /Subtype /Text /Rect [20 800 40 820] /Contents <feff{_utf16(comment)}> >>"
            )
        pages.append(
            objects.add(
                f"<< /Type /Page /Parent {page_tree} /MediaBox [0 0 595 842] /Contents {content} "
                f"/Resources << /Font << {fonts} >> >> /Annots [{note}] >>"
            )
        )
    objects.bodies[0] = f"<< /Type /Pages /Kids [{' '.join(pages)}] /Count {len(pages)} >>"
    catalog, info = (
        objects.add(f"<< /Type /Catalog /Pages {page_tree} >>"),
        objects.add(f"<< /Title <feff{_utf16(title)}> >>"),
    )
    return objects.file(f"/Root {catalog} /Info {info}")
