"""Those who read a change and offer findings. None of them decides anything."""
