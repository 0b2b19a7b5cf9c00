"""Games whose chance the caller decides: beside a real table, or inside OpenSpiel."""
