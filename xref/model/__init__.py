"""The answers that the facade gives: plain frozen dataclasses, whose fields are the API's JSON fields."""
