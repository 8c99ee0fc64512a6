import { useCallback, useEffect, useRef, useState } from 'react';
import { useSize } from '../lib/measure';

/** Browsers cap an element's height, Firefox near 17 million pixels, and lose precision sooner. */
const MAX_EXTENT = 6_000_000;
const OVERSCAN = 6;

/**
 * Which of `count` equal rows a scrolling element shows. It keeps nothing per row, and past
 * MAX_EXTENT one pixel of the scrollbar stands for several pixels of rows.
 */
export function useRowWindow(count: number, rowHeight: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const total = count * rowHeight;
  const extent = Math.min(total, MAX_EXTENT);
  const maxOffset = Math.max(0, total - height);
  const scale = total > extent ? maxOffset / (extent - height) : 1;

  // `offset` is the distance from the first row to the top of the element, in unscaled pixels.
  const [position, setPosition] = useState({ offset: 0, scrollTop: 0 });
  const latest = useRef(position);

  const scrollTo = useCallback(
    (wanted: number) => {
      if (!scroller.current) return;
      const offset = Math.max(0, Math.min(wanted, maxOffset));
      scroller.current.scrollTop = offset / scale;
      const { scrollTop } = scroller.current;
      latest.current = { offset: scale === 1 ? scrollTop : offset, scrollTop };
      setPosition(latest.current);
    },
    [maxOffset, scale],
  );

  function onScroll() {
    const scrollTop = scroller.current?.scrollTop ?? 0;
    if (scrollTop === latest.current.scrollTop) return;
    latest.current = { offset: scrollTop * scale, scrollTop };
    setPosition(latest.current);
  }

  // Left to the browser, one notch of the wheel would jump over rows of a scaled list.
  useEffect(() => {
    const element = scroller.current;
    if (scale === 1 || !element) return;
    const onWheel = (event: WheelEvent) => {
      if (event.ctrlKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
      event.preventDefault();
      scrollTo(latest.current.offset + event.deltaY * (event.deltaMode === 0 ? 1 : rowHeight));
    };
    element.addEventListener('wheel', onWheel, { passive: false });
    return () => element.removeEventListener('wheel', onWheel);
  }, [scale, scrollTo, rowHeight]);

  /** Scrolls a neighbouring row just into view, and a distant one to the middle. */
  function reveal(index: number) {
    const top = index * rowHeight;
    // The browser moves the scrollbar itself when rows go away, and says so only later.
    onScroll();
    const { offset } = latest.current;
    const nearest = Math.max(top + rowHeight - height, Math.min(offset, top));
    if (nearest === offset) return;
    scrollTo(Math.abs(nearest - offset) > 2 * rowHeight ? top - (height - rowHeight) / 2 : nearest);
  }

  const offset = scale === 1 ? position.scrollTop : position.offset;
  const shown = Math.min(offset, maxOffset);
  return {
    scroller,
    onScroll,
    reveal,
    extent,
    height,
    first: Math.max(0, Math.floor(shown / rowHeight) - OVERSCAN),
    last: Math.min(count - 1, Math.ceil((shown + height) / rowHeight) + OVERSCAN),
    topOf: (index: number) => index * rowHeight - offset + position.scrollTop,
  };
}
