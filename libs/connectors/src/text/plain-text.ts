export { plainText } from '@tahini/entity';
