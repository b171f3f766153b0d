"""The door: every form of a picture gives the same pixels, and every bad one a clear error."""

import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

import imcomplexity as imc


def encode(image, kind="PNG", **settings):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, kind, **settings)
    return file.getvalue()


def tiff(values, **settings):
    file = io.BytesIO()
    tifffile.imwrite(file, values, **settings)
    return file.getvalue()


def png(width, height, depth, colour_type, rows, *more, interlaced=False):
    """Pillow cannot write every kind."""
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlaced)), *more]
    chunks += [(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows))), (b"IEND", b"")]
    parts = (struct.pack(">I", len(b)) + a + b + struct.pack(">I", zlib.crc32(a + b)) for a, b in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(parts)


def png16(values, interlaced=False):
    height, width, bands = values.shape
    adam7 = (0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2), (1, 2, 0, 1)
    passes = (
        [values[top::down, left::across] for top, down, left, across in adam7] if interlaced else [values]
    )
    rows = [row.astype(">u2").tobytes() for part in passes if part.size for row in part]
    return png(width, height, 16, {2: 4, 3: 2, 4: 6}[bands], rows, interlaced=interlaced)


def whole(image, **options):
    return imc.load(image, size=None, **options)


def grey(image, **options):
    return whole(image, **options)[..., 0].tolist()


class Tensor:
    """Like PyTorch's, it must be detached from its gradient before NumPy can have it."""

    def __init__(self, values):
        self.values = values

    def detach(self):
        return self.values


def with_alpha(pixels, opaque):
    return np.dstack([pixels, np.full(pixels.shape[:2], opaque, pixels.dtype)])


FORMS = {
    "PIL": Image.fromarray,
    "unloaded PIL": lambda pixels: Image.open(io.BytesIO(encode(pixels))),
    "open file": lambda pixels: io.BytesIO(encode(pixels)),
    "bytearray": lambda pixels: bytearray(encode(pixels)),
    "BMP": lambda pixels: encode(pixels, "BMP"),
    "TIFF": lambda pixels: encode(pixels, "TIFF", compression="tiff_lzw"),
    "WebP": lambda pixels: encode(pixels, "WEBP", lossless=True),
    "0..1": lambda pixels: pixels / 255,
    "0..1, half precision": lambda pixels: (pixels / 255).astype(np.float16),
    "0..1, a hair over": lambda pixels: pixels / 254.9999,
    "0..255": lambda pixels: pixels.astype(np.float32),
    "int64": lambda pixels: pixels.astype(np.int64),
    "times 257": lambda pixels: pixels * np.uint16(257),
    "big-endian": lambda pixels: (pixels * np.uint16(257)).astype(">u2"),
    "16-bit PNG": lambda pixels: png16(pixels * np.uint16(257)),
    "16-bit TIFF": lambda pixels: tiff(pixels * np.uint16(257), photometric="rgb"),
    "planar float TIFF": lambda pixels: tiff(
        pixels.transpose(2, 0, 1) / 255, photometric="rgb", planarconfig="separate"
    ),
    "channels first": lambda pixels: pixels.transpose(2, 0, 1),
    "tensor": lambda pixels: Tensor(pixels.transpose(2, 0, 1).astype(np.float32) / 255),
    "opaque alpha": lambda pixels: with_alpha(pixels, 255),
    "float alpha": lambda pixels: with_alpha(pixels / 255, 1),
    "CMYK": lambda pixels: encode(Image.fromarray(pixels).convert("CMYK"), "TIFF"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dimmer", [1, 30])
def test_every_form_gives_the_same_pixels(scene, form, dimmer):
    pixels = scene[:90, :120] // dimmer
    assert_array_equal(imc.load(FORMS[form](pixels)), Image.fromarray(pixels).resize((224, 224)))


def test_paths_are_read_by_content(scene, tmp_path):
    path = tmp_path / "really a png.JPG"
    path.write_bytes(encode(scene))
    with path.open("rb") as file:
        assert (
            imc.score(path) == imc.score(str(path)) == imc.score(file) == imc.score(file) == imc.score(scene)
        )


def test_load_returns_an_array_of_its_own(scene):
    assert not np.shares_memory(imc.load(scene), scene)
    assert imc.load(encode(scene)).flags.writeable


def test_palette_one_bit_and_bool_are_resized_as_colours(scene):
    palette, bits = Image.fromarray(scene[:90]).quantize(16), scene[:90, :, 0] > 128
    assert_array_equal(imc.load(encode(palette)), palette.convert("RGB").resize((224, 224)))
    for form in bits, bits[None], bits[..., None], encode(bits):
        assert_array_equal(imc.load(form), imc.load(bits * np.uint8(255)))


@pytest.mark.parametrize("form", [np.asarray, Image.fromarray, encode, tiff])
def test_deep_values(form):
    assert grey(form(np.array([[0, 300, 65535]], np.uint16))) == [[0, 1, 255]]
    assert grey(form(np.array([[291, 452, 694]], np.uint16))) == [[0, 102, 255]]
    assert grey(form(np.array([[291, 452, 694]], np.uint16)), value_range=(0, 510)) == [[146, 226, 255]]
    assert grey(form(np.array([[700, 700, 700]], np.uint16))) == [[0, 0, 0]]


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "f4", "f8"])
def test_signed_values_are_stretched(dtype):
    values = np.array([[-100, 0, 25]], dtype)
    assert grey(values) == grey(tiff(values)) == [[0, 204, 255]]


def test_other_tiff_values():
    assert grey(tiff(np.array([[0, 2**31, 2**32 - 1]], np.uint32))) == [[0, 128, 255]]
    assert grey(tiff(np.array([[0, 1000, 5000]], np.uint16), photometric="miniswhite")) == [[255, 204, 0]]


@pytest.mark.parametrize("peak", [1e-4, 1.7])
def test_faint_floats_do_not_turn_black(peak):
    assert grey(np.array([[0, 0.2, 1]]) * peak) == [[0, 51, 255]]


def test_sixteen_bit_colour_keeps_its_low_bytes():
    values = np.array([[[300, 351, 402], [555, 300, 300]]], np.uint16)
    for form in png16(values), png16(with_alpha(values, 65535)), tiff(values, photometric="rgb"):
        assert whole(form).tolist() == [[[0, 51, 102], [255, 0, 0]]]
    assert grey(png16(with_alpha(values[..., 1:2], 65535))) == [[255, 0]]


@pytest.mark.parametrize("bands", [2, 3, 4])
def test_interlacing_changes_no_pixel(bands):
    values = np.random.default_rng(0).integers(300, 700, (11, 13, bands))
    assert_array_equal(whole(png16(values, interlaced=True)), whole(png16(values)))


@pytest.mark.parametrize(("mark", "declared"), [(np.nan, None), (-3.4e38, None), (-9999, None), (-1, "-1")])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_no_data_does_not_flatten_the_rest(mark, declared, dtype):
    values = np.array([[mark, 1000, 1002, 1010]], dtype)
    tags = [(42113, "s", 0, declared)] if declared else []
    assert grey(tiff(values, extratags=tags))[0][1:] == [0, 51, 255]
    assert grey(np.ma.array(values, mask=[[1, 0, 0, 0]]))[0][1:] == [0, 51, 255]


@pytest.mark.parametrize("colour", [0, 64, 128, 192, 255])
@pytest.mark.parametrize("form", [np.asarray, encode, lambda pixels: png16(pixels * np.uint16(257))])
def test_logos_show_and_hidden_colours_do_not(scene, colour, form):
    logo = np.zeros((224, 224, 4), np.uint8)
    hiding = with_alpha(scene, 0)
    logo[50:150, 80:120] = hiding[50:150, 80:120] = (colour, colour, colour, 255)
    assert_array_equal(imc.load(form(logo), size=100), imc.load(form(hiding), size=100))
    assert np.ptp(imc.load(form(logo))) >= 64
    assert imc.score(form(logo)) > 5


def test_a_black_and_white_logo_keeps_both():
    assert grey(np.array([[[0, 0, 0, 255], [255] * 4, [9, 9, 9, 0]]] * 2, np.uint8))[0] == [0, 255, 128]


def test_colour_keys_are_transparent():
    assert grey(png(2, 1, 4, 0, [b"\x05"], (b"tRNS", b"\0\x05"))) == [[0, 255]]
    assert grey(png(2, 1, 4, 0, [b"\x00", b"\x50"], (b"tRNS", b"\0\x05"), interlaced=True)) == [[0, 255]]
    assert grey(encode(np.array([[10, 99]], np.uint8), transparency=99)) == [[10, 255]]
    assert grey(encode(np.array([[0, 9, 999]], np.uint16), transparency=999)) == [[0, 255, 128]]


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(scene, kind, orientation):
    upright = scene[:20, :30]
    turned = upright.transpose(1, 0, 2)
    stored = [upright, upright[:, ::-1], upright[::-1, ::-1], upright[::-1]]
    stored = [*stored, turned, turned[::-1], turned[::-1, ::-1], turned[:, ::-1]][orientation - 1]
    exif = Image.Exif()
    exif[274] = orientation
    file = encode(stored, kind, exif=exif, lossless=True)
    deep = tiff(stored * np.uint16(257), photometric="rgb", extratags=[(274, "H", 1, orientation)])
    for form in file, Image.open(io.BytesIO(file)), deep:
        assert_array_equal(whole(form), upright)


@pytest.mark.parametrize("kind", ["GIF", "TIFF", "PNG"])
def test_the_first_frame_counts(kind):
    first, second = Image.new("L", (4, 4), 40), Image.new("L", (4, 4), 200)
    assert grey(encode(first, kind, save_all=True, append_images=[second])) == [[40] * 4] * 4


@pytest.mark.parametrize("count", [2, 4, 6])
def test_no_band_is_dropped_silently(scene, count):
    values = np.dstack([scene, scene[::-1]])[:40, :50, :count] * np.uint16(257) // 2
    planar = values.transpose(2, 0, 1)
    files = [
        tiff(values, photometric="minisblack", planarconfig="contig"),
        tiff(planar, photometric="minisblack", planarconfig="separate"),
    ]
    for form in values, planar, *files:
        with pytest.raises(imc.ImageError, match="bands="):
            imc.load(form)
        assert_array_equal(whole(form, bands=(1, 0, 1)), whole(values[..., [1, 0, 1]]))
        assert_array_equal(whole(form, bands=1), whole(values[..., 1]))
        with pytest.raises(imc.ImageError, match="no band 7"):
            imc.load(form, bands=7)


def test_a_fourth_8_bit_band_is_not_dropped(scene):
    file = tiff(with_alpha(scene, 9), photometric="rgb", extrasamples=["unspecified"])
    for form in file, Image.open(io.BytesIO(file)):
        with pytest.raises(imc.ImageError, match="bands"):
            imc.load(form)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros((0, 5, 3), np.uint8), "empty"),
        (np.zeros((0, 0)), "empty"),
        (np.zeros(9), "shape"),
        (np.zeros((2, 9, 9, 3)), "score_many"),
        (np.zeros((9, 9, 5)), "bands="),
        (np.zeros((3, 90, 4)), "first or last"),
        (np.full((9, 9), np.nan), "NaN"),
        (np.zeros((9, 9), complex), "complex"),
        (None, "NoneType"),
        (b"", "empty"),
        (b"plain text, and no image", "not an image"),
        (io.StringIO("text"), "rb"),
        ("no such file.png", "no such file.png: No such file"),
    ],
)
def test_bad_input_names_its_cause(image, cause):
    with pytest.raises(imc.ImageError, match=cause):
        imc.score(image)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "TIFF", "WEBP", "BMP", "AVIF"])
@pytest.mark.parametrize("share", [0.001, 0.01, 0.5, 0.95])
def test_a_cut_off_file_is_named(scene, tmp_path, kind, share):
    content, path = encode(scene, kind), tmp_path / "cut"
    path.write_bytes(content[: int(len(content) * share)])
    with pytest.raises(imc.ImageError, match=r"cut: \w"):
        imc.load(path)


def test_the_pixel_limit_is_ours_and_comes_before_decoding(scene, monkeypatch):
    with pytest.raises(imc.ImageError, match=r"30000×30000.*max_pixels"):
        imc.load(png(30000, 30000, 8, 0, []))
    for form in scene, Image.fromarray(scene), tiff(scene / 255, photometric="rgb"):
        with pytest.raises(imc.ImageError, match="max_pixels"):
            imc.load(form, max_pixels=1000)
    files = [encode(scene, kind) for kind in ("PNG", "TIFF", "BMP")]
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    for file in files:
        assert_array_equal(imc.load(file), scene)
    assert Image.MAX_IMAGE_PIXELS == 100


def test_a_jpeg_past_pillows_limit_is_read_or_refused_with_the_fix(scene, monkeypatch):
    """Whether its decoder applies the limit depends on Pillow's version."""
    file = encode(scene, "JPEG")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    try:
        outcome = str(imc.load(file).shape)
    except imc.ImageError as error:
        outcome = str(error)
    assert outcome.endswith(("(224, 224, 3)", "raise both max_pixels and PIL.Image.MAX_IMAGE_PIXELS"))


def test_the_command_line_reads_a_jpeg_past_pillows_limit(tmp_path):
    Image.new("L", (14_000, 13_000)).save(tmp_path / "large.jpg")
    words = "score", tmp_path / "large.jpg", "--draft", "--max-pixels", "200000000"
    done = subprocess.run([sys.executable, "-m", "imcomplexity", *words], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_draft_changes_large_jpegs_slightly(scene):
    file = encode(imc.load(scene, size=1000), "JPEG")
    assert 0 < abs(imc.load(file, draft=True).astype(int) - imc.load(file)).mean() < 2
    assert whole(file, draft=True).shape == (1000, 1000, 3)


def test_a_missing_extra_gives_its_command(monkeypatch):
    files = {"tiff": tiff(np.zeros((9, 9))), "heif": b"\0\0\0\x18ftypheic" + bytes(40)}
    monkeypatch.setitem(sys.modules, "tifffile", None)
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    for extra, file in files.items():
        with pytest.raises(imc.ImageError, match=rf"pip install .imcomplexity\[{extra}\]"):
            imc.load(file)


def test_every_sample_format_loads_or_asks_for_bands(data):
    refused = {}
    for path in (data / "formats").glob("*/*"):
        try:
            if path.suffix != ".txt":
                assert imc.load(path).shape == (224, 224, 3)
        except imc.ImageError as error:
            refused[path.name] = str(error)
    assert list(refused) == ["all-nodata.tif"]
    assert "4 bands" in refused["all-nodata.tif"]
