"""Cases from what really happened to a project: its fixes, and its reviews."""
