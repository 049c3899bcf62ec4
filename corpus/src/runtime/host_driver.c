#include "driver.h"

#include <errno.h>
#include <string.h>

static int host_open(struct queue *queue)
{
	queue->submitted = 0;
	return 0;
}

static int host_copy(struct queue *queue, void *to, const void *from, size_t bytes)
{
	(void)queue;
	if (!to || !from)
		return -EINVAL;
	memcpy(to, from, bytes);
	return 0;
}

const struct driver_ops host_driver = {
	.open = host_open,
	.copy = host_copy,
};
