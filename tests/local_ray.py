"""A Ray that stays on this machine."""

import contextlib
import os
import tempfile
from pathlib import Path
from unittest import mock


@contextlib.contextmanager
def local_ray():
    with tempfile.TemporaryDirectory() as home:
        # Without this file in its home, Ray asks the clouds' metadata addresses where it is running.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
        # The first setting makes every Ray process use loopback, on Linux too.
        settings = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0", "HOME": home}
        with mock.patch.dict(os.environ, settings):
            import ray

            ray.init(address="local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
            try:
                yield ray
            finally:
                ray.shutdown()
