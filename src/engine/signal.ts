/** A typed announcement. Listeners run at once, in the order that they subscribed. */
export class Signal<T> {
  private readonly listeners: ((value: T) => void)[] = [];

  on(listener: (value: T) => void): void {
    this.listeners.push(listener);
  }

  emit(value: T): void {
    const { listeners } = this;
    for (let index = 0; index < listeners.length; index++) listeners[index](value);
  }
}
