"""What runs inside the fork-server. It is sent there as code, and may import only the standard library and itself."""
