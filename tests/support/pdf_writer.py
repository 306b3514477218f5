"""Small PDFs whose every word and rule has a known place, in points from the top left.

In a text, `^{..}` is raised, `_{..}` lowered, and `@{..}` set in the Symbol font, whose characters
the file names wrongly: `@{m}` shows µ and says m.
"""

import re

WIDTH, HEIGHT = 595, 842
PROSE = "The catalysts were reduced before each run and then held at the"
_RUN = re.compile(r"([_^@])\{(.*?)\}|(.+?)(?=[_^@]\{|$)")
_CODES = {"−": b"\x80"}
_FONT = (
    b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica"
    b"/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[128/minus]>>>>"
)
_AS_LATIN = (
    b"/CIDInit /ProcSet findresource begin 12 dict begin begincmap 1 begincodespacerange <00> <FF> "
    b"endcodespacerange 2 beginbfchar <6D> <006D> <2D> <0032> endbfchar endcmap end end"
)


class Page:
    def __init__(self, sideways=False, turned=False):
        """On a `sideways` page the text runs up. If it is `turned`, viewers show it level."""
        self.turned, self.form = turned, b""
        self.content = b"0 1 -1 0 %d 0 cm 1 0 0 1 0 %d cm " % (WIDTH, WIDTH - HEIGHT) * sideways

    def text(self, x, y, text, size=9):
        self.content += b"BT %g %g Td " % (x, HEIGHT - y)
        for kind, marked, plain in _RUN.findall(text):
            codes = b"".join(_CODES.get(c) or c.encode("cp1252") for c in marked or plain)
            rise = {"^": 0.35, "_": -0.15}.get(kind, 0) * size
            style = (b"S" if kind == "@" else b"F", size * (0.7 if rise else 1), rise)
            self.content += b"/%s %g Tf %g Ts <%s> Tj " % (*style, codes.hex().encode())
        self.content += b"ET\n"
        return self

    def rule(self, y, left=50, right=545):
        self.content += b"%g %g %g 0.5 re f\n" % (left, HEIGHT - y, right - left)
        return self

    def rows(self, y, xs, rows, pitch=13):
        for at, row in enumerate(rows):
            for x, text in zip(xs, row, strict=False):
                if text:
                    self.text(x, y + at * pitch, text)
        return self

    def table(self, y, xs, rows, caption=None, right=545):
        """A caption at `y`, and a table with rules over and under its header, and at its foot."""
        if caption:
            self.text(xs[0], y, caption)
        for at in (y + 6, y + 21, y + 12 + 13 * len(rows)):
            self.rule(at, xs[0], right)
        return self.rows(y + 17, xs, rows[:1]).rows(y + 33, xs, rows[1:])

    def prose(self, x, y, lines):
        for at in range(lines):
            self.text(x, y + 12 * at, PROSE[: 52 - at % 3], 10)
        return self

    def picture(self, left, top, right, bottom):
        box = (right - left, bottom - top, left, HEIGHT - bottom)
        self.content += b"q %g 0 0 %g %g %g cm BI /W 1 /H 1 /BPC 8 /CS /G ID \xee EI Q\n" % box
        return self

    def clipped_away(self, other):
        """Another page's text, in a figure that shows only an empty corner of it."""
        self.form, self.content = other.content, self.content + b"/X Do\n"
        return self


def pdf(*pages, trailer=b"", soft_hyphens=False):
    def stream(content, more=b""):
        return b"<<%s/Length %d>>\nstream\n%s\nendstream" % (more, len(content), content)

    kids = b" ".join(b"%d 0 R" % (6 + 3 * at) for at in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids),
        _FONT[:-2] + b"/ToUnicode 5 0 R>>" if soft_hyphens else _FONT,
        b"<</Type/Font/Subtype/Type1/BaseFont/Symbol/ToUnicode 5 0 R>>",
        stream(_AS_LATIN.replace(b"<0032>", b"<00AD>") if soft_hyphens else _AS_LATIN),
    ]
    for page in pages:
        number = len(objects) + 1
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 %d %d]/Rotate %d/Contents %d 0 R"
            b"/Resources<</Font<</F 3 0 R/S 4 0 R>>/XObject<</X %d 0 R>>>>>>"
            % (WIDTH, HEIGHT, 90 * page.turned, number + 1, number + 2),
            stream(page.content),
            stream(page.form, b"/Subtype/Form/BBox[0 0 20 20]"),
        ]
    body, index = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    end = b"trailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n"
    return body + index + end % (len(objects) + 1, trailer, len(body))
