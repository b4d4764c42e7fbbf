#include "worker/slot.h"

void snax_queue_insert(snax_task_queue *queue, snax_task *before, snax_task *task)
{
    snax_task **link = before ? &before->next : &queue->first;
    task->next = *link;
    *link = task;
    if (!task->next)
        queue->last = task;
    queue->count++;
}

snax_task *snax_queue_remove(snax_task_queue *queue, snax_task *before)
{
    snax_task **link = before ? &before->next : &queue->first;
    snax_task *task = *link;
    if (!task)
        return NULL;
    *link = task->next;
    if (!task->next)
        queue->last = before;
    queue->count--;
    return task;
}

void snax_queue_restore(snax_task_queue *queue, snax_task *task)
{
    snax_task *before = queue->last && queue->last->ticket < task->ticket ? queue->last : NULL;
    for (snax_task *other = before ? NULL : queue->first; other && other->ticket < task->ticket; other = other->next)
        before = other;
    snax_queue_insert(queue, before, task);
}
