from collections import namedtuple

import numpy as np
from flask import Flask
from socketio.packet import EVENT

from game_server.live.events import Hold
from webapp.play.sockets import open_socket


def test_an_update_can_hold_the_values_that_a_games_order_may_have():
    cell = namedtuple("Cell", "x y")(1, np.float64(2.5))
    packet = open_socket(Flask("bare"), None).server.packet_class
    encoded = packet(EVENT, ["update", {"cell": cell, 3: {4}, Hold.STEP: np.int64(5)}]).encode()
    assert encoded == '2["update",{"cell":[1,2.5],"3":[4],"step":5}]'
