import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

import imcomplexity as imc
from imcomplexity import _native, backbones


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40)))
def test_sobel_equals_scipys(greys):
    slopes = [ndimage.sobel(greys.astype(float), axis, mode="nearest") for axis in (0, 1)]
    np.testing.assert_allclose(_native.sobel(greys), np.hypot(*slopes), rtol=1e-6)


@given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 99))
def test_builtin_holds_each_scales_mean_slope_and_luma(rows, columns, seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (16 * rows, 16 * columns, 3), np.uint8)
    scales = backbones.get("builtin").extract(pixels).reshape(rows, columns, 5, -1)
    luma = pixels @ [0.299, 0.587, 0.114]
    for scale, side in enumerate([16, 8, 4, 2, 1]):
        plane = luma.reshape(rows * side, 16 // side, columns * side, -1).mean(axis=(1, 3))
        slope = np.hypot(*(ndimage.sobel(plane, axis, mode="nearest") / 8 for axis in (0, 1)))
        for channel, values in (0, slope), (14, plane / 255):
            expected = values.reshape(rows, side, columns, side).mean(axis=(1, 3))
            np.testing.assert_allclose(scales[..., scale, channel], expected, rtol=1e-4, atol=1e-4)


@given(arrays(np.uint8, (16, 32, 3), elements=st.sampled_from([0, 1, 254, 255])))
def test_builtin_is_finite_on_the_most_extreme_colours(pixels):
    assert np.isfinite(backbones.get("builtin").extract(pixels)).all()


def test_any_function_is_a_backbone(scene):
    assert backbones.feature_map(scene, lambda pixels: pixels[::32, ::32]).shape == (7, 7, 3)
    with pytest.raises(ValueError, match=r"\(rows, columns, channels\).*\(224, 224\)"):
        backbones.feature_map(scene, lambda pixels: pixels[..., 0])


@pytest.mark.parametrize("name", ["resnet", "resnet-50:5", "vit-b16:0", "deep:x", "builtin:1", None])
def test_a_wrong_name_is_refused(name):
    with pytest.raises(ValueError, match=r"must be one of|layers of"):
        backbones.get(name)


@pytest.mark.heavy
@pytest.mark.parametrize("name", backbones.NAMES[1:])
def test_a_cut_network_gives_the_layers_of_the_whole_one(name, scene):
    import torch
    import transformers
    from huggingface_hub import hf_hub_download

    network = backbones.NETWORKS[name]
    with open(hf_hub_download(network.repository, "preprocessor_config.json")) as file:
        settings = json.load(file)
    values = torch.tensor((scene / 255 - settings["image_mean"]) / settings["image_std"]).float()
    with torch.inference_mode():
        whole = transformers.AutoModel.from_pretrained(network.repository).eval()
        state = whole(values.permute(2, 0, 1)[None], output_hidden_states=True).hidden_states[
            network.layers[-1]
        ][0]
    expected = (state.flatten(1).T if name == "resnet-50" else state[1:]).numpy()
    found = backbones.feature_map(scene, name)
    assert found.shape[0] == found.shape[1]
    np.testing.assert_allclose(found.reshape(len(expected), -1)[:, -expected.shape[1] :], expected, atol=1e-2)


@pytest.mark.heavy
def test_a_tensor_scores_as_its_array(scene):
    import torch

    tensor = torch.tensor(scene).permute(2, 0, 1)
    assert imc.score(tensor) == imc.score(tensor / 255) == imc.score(scene)
