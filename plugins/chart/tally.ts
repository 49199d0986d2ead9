import { compare, Decimal, toDouble } from 'tahini/sdk';

export type Aggregate = 'count' | 'sum' | 'average' | 'min' | 'max';

function plus(a: Decimal, b: Decimal): Decimal {
  const scale = Math.max(a.scale, b.scale);
  return new Decimal(a.unitsAt(scale) + b.unitsAt(scale), scale);
}

/** The values of one group. Sums are exact, so that money adds up. */
export class Tally {
  private count = 0;
  private total?: Decimal;

  constructor(private readonly aggregate: Aggregate) {}

  /** Undefined for the average, the least or the most of nothing. */
  get value(): Decimal | number | undefined {
    const { aggregate, count, total } = this;
    if (aggregate === 'count') return count;
    if (aggregate === 'average') return total && toDouble(total) / count;
    return total?.scale === 0 && Number.isSafeInteger(toDouble(total))
      ? toDouble(total)
      : (total ?? (aggregate === 'sum' ? 0 : undefined));
  }

  get drawn(): number | undefined {
    const { value } = this;
    return value === undefined ? undefined : toDouble(value);
  }

  add(value: Decimal | undefined, count = 1): void {
    const { aggregate, total } = this;
    this.count += count;
    if (!value || !total) this.total ??= value;
    else if (aggregate === 'sum' || aggregate === 'average') this.total = plus(total, value);
    else if (compare(value, total) * (aggregate === 'max' ? 1 : -1) > 0) this.total = value;
  }

  merge({ total, count }: Tally): void {
    this.add(total, count);
  }
}
