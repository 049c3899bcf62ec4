#ifndef TESSEL_DRIVER_H
#define TESSEL_DRIVER_H

#include <stddef.h>

#define WRITE_ONCE(place, value) (*(volatile __typeof__(place) *)&(place) = (value))

struct queue;

/* What a back end must supply. Each returns 0 or a negated errno. */
struct driver_ops {
	int (*open)(struct queue *queue);
	int (*copy)(struct queue *queue, void *to, const void *from, size_t bytes);
};

/* A run of rows to move. It is contiguous if no gap lies between them. */
struct transfer {
	char *to;
	const char *from;
	size_t rows, row_bytes, pitch;
	unsigned contiguous : 1;
};

typedef struct queue {
	const struct driver_ops *ops;
	size_t submitted;
	int error;
} queue_t;

extern const struct driver_ops host_driver;

int queue_open(queue_t *queue, const struct driver_ops *ops);
int queue_submit(queue_t *queue, struct transfer *transfer);
int queue_take_error(queue_t *queue);

#endif
