"""Simulated tables that stand in for those the studies did not publish. None says anything about real members."""
