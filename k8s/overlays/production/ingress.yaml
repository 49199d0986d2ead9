apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: tahini
  # For NGINX, which carries WebSockets by itself but would buffer streams, refuse pushes over 1 MB, and cut slow calls.
  annotations:
    nginx.ingress.kubernetes.io/proxy-http-version: '1.1'
    nginx.ingress.kubernetes.io/proxy-body-size: '0'
    nginx.ingress.kubernetes.io/proxy-request-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-read-timeout: '3600'
    nginx.ingress.kubernetes.io/proxy-send-timeout: '3600'
spec:
  tls:
    - hosts: [hub.example.com]
      secretName: tahini-tls
  rules:
    - host: hub.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: tahini, port: { name: http } }
