#include "driver.h"

#include <errno.h>
#include <stdio.h>

static int take(int *slot)
{
	int value = *slot;

	*slot = 0;
	return value;
}

int queue_open(queue_t *queue, const struct driver_ops *ops)
{
	if (!ops)
		return -EINVAL;
	queue->ops = ops;
	queue->error = 0;
	return ops->open(queue);
}

int queue_submit(queue_t *queue, struct transfer *transfer)
{
	size_t rows = transfer->rows, bytes = transfer->row_bytes;

	transfer->contiguous = transfer->pitch == bytes;
	if (transfer->contiguous) {
		bytes *= rows;
		rows = 1;
	}
	for (size_t row = 0; row < rows; row++) {
		int status = queue->ops->copy(queue, transfer->to + row * bytes,
					      transfer->from + row * transfer->pitch, bytes);

		if (status) {
			fprintf(stderr, "transfer stopped at row %zu with status %d\n", row, status);
			WRITE_ONCE(queue->error, status);
			break;
		}
	}
	queue->submitted++;
	return queue->error;
}

int queue_take_error(queue_t *queue)
{
	return take(&queue->error);
}
