"""Trees and documents, and their ways into other libraries."""
