import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const NEAR_END_PX = 80;

/**
 * Keeps a scrolling element at its end as that grows, unless the reader has scrolled up. It goes back to
 * the end whenever `returnsOn` takes a new value.
 */
export function useFollowEnd(returnsOn: string | undefined): RefObject<HTMLDivElement | null> {
  const scroller = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    let lastTop = 0;
    // A scroll event comes a frame late, when the content may have grown again. So being far from the
    // end does not mean that the reader has left it. Only moving up does.
    element.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight } = element;
      if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) isFollowing.current = true;
      else if (scrollTop < lastTop) isFollowing.current = false;
      lastTop = scrollTop;
    });
    const observer = new ResizeObserver(() => {
      if (!isFollowing.current) return;
      element.scrollTo(0, element.scrollHeight);
      lastTop = element.scrollTop;
    });
    for (const each of [element, ...element.children]) observer.observe(each);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    if (returnsOn) isFollowing.current = true;
  }, [returnsOn]);
  return scroller;
}
