"""The middle layers of pretrained networks, through PyTorch and transformers."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np

from ..extras import require
from ..images import Array, Pixels

_IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_RESNET_DEPTHS, _RESNET_WIDTHS = [3, 4, 6, 3], [256, 512, 1024, 2048]


class Network(NamedTuple):
    repository: str
    depth: int
    """In a transformer's blocks or a ResNet's stages."""
    layers: tuple[int, ...]
    """Those whose outputs are the features, counted from 1."""
    mean: tuple[float, ...]
    deviation: tuple[float, ...]

    @staticmethod
    def named(name: str, layers: str) -> Network:
        network = NETWORKS[name]
        if not layers:
            return network
        chosen = sorted({int(part) if part.strip().isdecimal() else 0 for part in layers.split(",")})
        if chosen[0] < 1 or chosen[-1] > network.depth:
            raise ValueError(f"the layers of {name} are 1 to {network.depth}, not {layers!r}")
        return network._replace(layers=tuple(chosen))

    def extract(self, pixels: Pixels) -> Array:
        """The layers side by side, on the grid of the coarsest."""
        torch, model = require("torch", "deep"), _loaded(self.repository, self.layers[-1])
        values = ((pixels / 255 - self.mean) / self.deviation).astype(np.float32)
        with torch.inference_mode():
            states = model(torch.from_numpy(values).permute(2, 0, 1)[None], output_hidden_states=True)
            maps = [states.hidden_states[layer][0] for layer in self.layers]
            if side := getattr(model.config, "patch_size", None):
                # The first token belongs to no place.
                return np.asarray(
                    torch.cat(maps, 1)[1:].reshape(len(pixels) // side, -1, len(maps) * maps[0].shape[1])
                )
            pooled = [torch.nn.functional.adaptive_avg_pool2d(one, maps[-1].shape[1:]) for one in maps]
            return np.asarray(torch.cat(pooled).permute(1, 2, 0))


NETWORKS = {
    "resnet-50": Network("microsoft/resnet-50", 4, (2, 3), *_IMAGENET),
    "vit-b16": Network("google/vit-base-patch16-224", 12, (4, 6, 8), (0.5,) * 3, (0.5,) * 3),
    "dinov2-small": Network("facebook/dinov2-small", 12, (4, 6, 8, 10, 12), *_IMAGENET),
}


@functools.lru_cache(maxsize=2)
def _loaded(repository: str, depth: int) -> Any:
    """The network without the layers after `depth`."""
    transformers = require("transformers", "deep")
    cut: dict[str, Any] = {"num_hidden_layers": depth}
    if "resnet" in repository:
        cut = {"depths": _RESNET_DEPTHS[:depth], "hidden_sizes": _RESNET_WIDTHS[:depth]}
    # It would report each weight that the cut leaves unused.
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return transformers.AutoModel.from_pretrained(repository, use_safetensors=True, **cut).eval()
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
