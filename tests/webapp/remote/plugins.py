"""Plug-ins for the server of these tests."""

import time


class Ponderer:
    """Slower than a plain class may be. It replies with all that it has heard in this game."""

    deadline_seconds, replies, free_play = 60, True, True

    def start(self, game_id):
        return PondererGame([game_id])


class PondererGame:
    def __init__(self, heard):
        self.heard = heard

    def hear(self, observation, command):
        self.heard.append(command)
        return " ".join(self.heard)

    def decide(self, observation, command):
        if observation["tick"] == 0:
            time.sleep(1.2)


class Broken:
    """Its service is down, also while the server starts."""

    def decide(self, observations, commands):
        raise ConnectionRefusedError
