"""Database migrations, read as operations on tables and columns, whatever tool they are written for."""
