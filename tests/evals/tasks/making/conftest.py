from tests.runtime.workers.ray_cluster import ray_namespace, two_nodes

__all__ = ["ray_namespace", "two_nodes"]
