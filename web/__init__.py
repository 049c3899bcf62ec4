"""The Flask front end: pages, the JSON API and OpenGrok's protocol."""
