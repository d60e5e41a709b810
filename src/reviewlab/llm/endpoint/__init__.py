"""What the providers that are called over HTTP share: the address and key, the transport and retries."""
