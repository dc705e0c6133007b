export const isOverdue = (dueAt: Date, now: Date): boolean => now > dueAt;
