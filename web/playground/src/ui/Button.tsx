import type { ComponentProps } from 'react';
import { classes } from '../lib/classes';
import { Icon, type IconName } from './Icon';

export interface ButtonLook {
  variant?: 'primary' | 'default' | 'quiet';
  size?: 'small';
  icon?: IconName;
}

type ButtonProps = ButtonLook & ComponentProps<'button'>;

function lookOf({ variant = 'default', size }: ButtonLook, className?: string) {
  return classes('button', `button-${variant}`, size && `button-${size}`, className);
}

export function Button({ variant, size, icon, className, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={lookOf({ variant, size }, className)} {...rest}>
      {icon && <Icon name={icon} size={size ? 14 : 16} />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  variant = 'quiet',
  className,
  ...rest
}: ButtonProps & { icon: IconName; label: string }) {
  return (
    <Button
      variant={variant}
      className={classes('button-icon', className)}
      aria-label={label}
      title={label}
      {...rest}
    />
  );
}

export function LinkButton(props: ButtonLook & ComponentProps<'a'>) {
  const { variant, size, icon, className, children, ...rest } = props;
  return (
    <a className={lookOf({ variant, size }, className)} {...rest}>
      {icon && <Icon name={icon} size={size ? 14 : 16} />}
      {children}
    </a>
  );
}
