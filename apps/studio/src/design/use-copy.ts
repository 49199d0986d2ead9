import { useClipboard } from '@mantine/hooks';
import { notifications } from '@mantine/notifications';
import { useEffect } from 'react';

/** Tells the user when it fails, as it does on every hub that is reached over plain HTTP. */
export function useCopy(text: string): { isCopied: boolean; copy: () => void } {
  const { copied, copy, error } = useClipboard();
  useEffect(() => {
    if (!error) return;
    const reason = isSecureContext
      ? 'The browser did not allow it.'
      : 'The browser allows it only over HTTPS.';
    notifications.show({
      color: 'red',
      title: 'Nothing was copied',
      message: `${reason} Select the text, and copy it yourself.`,
    });
  }, [error]);
  return { isCopied: copied, copy: () => copy(text) };
}
