"""Rules about workflows, Dockerfiles, migrations and manifests. Each imports its analysis only for such a file."""
