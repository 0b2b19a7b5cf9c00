"""The games behind the interfaces of PettingZoo and Gymnasium. Reach them through those libraries' `make`."""
