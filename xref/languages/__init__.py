"""What source text means. Nothing here knows a store."""
