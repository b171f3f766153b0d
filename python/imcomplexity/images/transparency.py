"""What shows through transparent pixels."""

from PIL import Image

# In order of preference.
_GROUNDS = (255, 0, 128)
_TOO_NEAR = 64


def flatten(colours: Image.Image, alpha: Image.Image) -> Image.Image:
    """Lays `colours` on white, black or grey: whichever the fewest visible pixels resemble."""
    if alpha.getextrema() == (255, 255):
        return colours
    counts = colours.convert("L").histogram(mask=alpha)
    ground = min(_GROUNDS, key=lambda grey: sum(counts[max(grey - _TOO_NEAR + 1, 0) : grey + _TOO_NEAR]))
    scene = Image.new(colours.mode, colours.size, (ground,) * len(colours.getbands()))
    scene.paste(colours, mask=alpha)
    return scene
