"""GitLab's REST API. Every request that reviewlab makes of it goes through `client.GitLab`."""
