"""Commanders: programs that type commands. Training and evaluation both use them."""
