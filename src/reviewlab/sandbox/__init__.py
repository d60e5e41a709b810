"""Running reviewed code in a scratch folder, cut off from the network and the user's files, within limits."""
