"""Makes the bundled tasks from the programs in `sources/`: python -m reviewlab.envs.debug.making"""
