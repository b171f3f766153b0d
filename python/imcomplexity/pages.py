"""Self-contained HTML pages of thumbnails. They run no script and load nothing."""

import base64
import html
from collections.abc import Iterable

from PIL import Image

from .images import Pixels, jpeg
from .text import printable

THUMBNAIL = 128
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.4 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.05rem; margin: 1.6rem 0 .5rem; border-top: 1px solid #ddd; padding-top: .8rem }
h2 small { font-weight: normal; color: #666; font-size: .9rem }
section { display: flex; flex-wrap: wrap; gap: 12px }
figure { margin: 0; width: 128px; font-size: 12px }
img { width: 128px; height: 128px; object-fit: contain; background: #f2f2f2; display: block }
figcaption { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
svg { width: 100%; font-size: 11px }
"""


def text(value: object) -> str:
    return html.escape(printable(str(value)))


def page(title: str, parts: Iterable[str]) -> bytes:
    """`parts` are HTML."""
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{text(title)}</title><style>{_STYLE}</style>
<h1>{text(title)}</h1>
{"".join(parts)}
</html>
""".encode()


def gallery(heading: str, note: str, figures: Iterable[str]) -> str:
    return f"<h2>{text(heading)} <small>{text(note)}</small></h2>\n<section>{''.join(figures)}</section>\n"


def figure(pixels: Pixels | None, lead: str, name: str, full_name: str) -> str:
    """A thumbnail, or a gap where the file can no longer be read."""
    source = ""
    if pixels is not None:
        image = Image.fromarray(pixels)
        image.thumbnail((THUMBNAIL, THUMBNAIL))
        source = f' src="data:image/jpeg;base64,{base64.b64encode(jpeg.encoded(image, quality=80)).decode()}"'
    caption = f"<figcaption><b>{text(lead)}</b> {text(name)}</figcaption>"
    return f'<figure title="{text(full_name)}"><img{source} alt="{text(name)}">{caption}</figure>\n'
