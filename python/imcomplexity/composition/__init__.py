"""Groups of images that are made of the same parts: a reconstruction of Faktor and Irani's method."""

from ..extras import require

require("sklearn", "cluster")

from .clustering import Clustering, cluster
from .collection import Collection, Region

__all__ = ["Clustering", "Collection", "Region", "cluster"]
