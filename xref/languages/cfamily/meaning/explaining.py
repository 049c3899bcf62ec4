def specialisations_named(resolver, written, family): return None
